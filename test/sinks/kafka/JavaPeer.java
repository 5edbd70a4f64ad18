import java.time.Duration;
import java.util.*;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.*;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.*;

/**
 * Prints the Java producer's property names, then each record of a topic as Java's consumer reads
 * it, with the partition that Java's producer gives its key in a topic of the same size.
 */
public class JavaPeer {
  public static void main(String[] args) throws Exception {
    Map<String, Object> config = Map.of("bootstrap.servers", args[0], "linger.ms", 0);
    System.out.println(String.join(" ", ProducerConfig.configNames()));
    try (var consumer = new KafkaConsumer<>(config, new ByteArrayDeserializer(), new ByteArrayDeserializer());
        var producer = new KafkaProducer<>(config, new ByteArraySerializer(), new ByteArraySerializer())) {
      var partitions = consumer.partitionsFor(args[1]).stream()
          .map(info -> new TopicPartition(info.topic(), info.partition())).toList();
      consumer.assign(partitions);
      consumer.seekToBeginning(partitions);
      long left = consumer.endOffsets(partitions).values().stream().mapToLong(end -> end).sum();
      var choices = new HashMap<String, Integer>();
      while (left > 0) {
        for (var record : consumer.poll(Duration.ofSeconds(1))) {
          String key = hex(record.key());
          if (!choices.containsKey(key)) {
            var twin = new ProducerRecord<byte[], byte[]>(args[2], record.key(), null);
            choices.put(key, producer.send(twin).get().partition());
          }
          var line = new StringJoiner(" ").add("" + record.partition()).add("" + choices.get(key))
              .add("" + record.timestamp()).add(key).add(hex(record.value()));
          for (var header : record.headers()) {
            line.add(hex(header.key().getBytes("UTF-8"))).add(hex(header.value()));
          }
          System.out.println(line);
          left--;
        }
      }
    }
  }

  static String hex(byte[] bytes) {
    return bytes == null ? "null" : "x" + HexFormat.of().formatHex(bytes);
  }
}
