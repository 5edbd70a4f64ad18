import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;

/** Usage: java TrustStore.java BUNDLE.pem STORE. keytool takes only one certificate at a time. */
public class TrustStore {
    public static void main(String[] args) throws Exception {
        KeyStore store = KeyStore.getInstance("JKS");
        store.load(null, null);
        try (var bundle = new FileInputStream(args[0]); var out = new FileOutputStream(args[1])) {
            for (var certificate : CertificateFactory.getInstance("X.509").generateCertificates(bundle)) {
                store.setCertificateEntry("authority-" + store.size(), certificate);
            }
            store.store(out, "changeit".toCharArray());
        }
    }
}
