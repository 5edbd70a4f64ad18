import com.fasterxml.jackson.databind.ObjectMapper;
import java.util.Map;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.connect.source.SourceRecord;
import org.apache.kafka.connect.transforms.Transformation;

/** Shows the offset that Debezium would leave behind if it stopped after each record. */
public class OffsetHeader implements Transformation<SourceRecord> {
    public SourceRecord apply(SourceRecord record) {
        record.headers().addString("offset", new ObjectMapper().valueToTree(record.sourceOffset()).toString());
        return record;
    }

    public ConfigDef config() {
        return new ConfigDef();
    }

    public void configure(Map<String, ?> options) {}

    public void close() {}
}
