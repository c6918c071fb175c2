package io.github.kubeinformer.internal.client.kubeconfig;

import static io.github.kubeinformer.internal.support.Text.printable;
import static io.github.kubeinformer.internal.support.Text.quoted;
import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.client.utils.IpAddressMatcher;
import java.net.Socket;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.X509ExtendedTrustManager;
import javax.net.ssl.X509TrustManager;

/**
 * Checks the server's certificate against {@code tls-server-name}. The JDK checks the URL's host
 * only when it is given the connection, so the delegate never is.
 */
final class ServerNameCheck extends X509ExtendedTrustManager {

  private static final Integer DNS_NAME = 2;
  private static final Integer IP_ADDRESS = 7;

  private final X509TrustManager authorities;
  private final String name;

  ServerNameCheck(X509TrustManager authorities, String name) {
    this.authorities = authorities;
    this.name = name.replaceFirst("\\.$", "");
  }

  @Override
  public void checkServerTrusted(X509Certificate[] chain, String type) throws CertificateException {
    authorities.checkServerTrusted(chain, type);
    boolean address = name.matches(ProxyChoice.ADDRESS);
    Collection<List<?>> alternatives =
        requireNonNullElse(chain[0].getSubjectAlternativeNames(), List.of());
    List<String> names = new ArrayList<>();
    for (List<?> alternative : alternatives) {
      if (alternative.get(0).equals(address ? IP_ADDRESS : DNS_NAME)) {
        names.add(alternative.get(1).toString());
      }
    }
    String wildcard = name.replaceFirst("^[^.]+\\.", "*.");
    if (names.stream()
        .noneMatch(
            each ->
                address
                    ? new IpAddressMatcher(each).matches(name)
                    : each.equalsIgnoreCase(name) || each.equalsIgnoreCase(wildcard))) {
      throw new CertificateException(
          "The server's certificate is for %s, not for the tls-server-name %s"
              .formatted(printable(names), quoted(name)));
    }
  }

  @Override
  public void checkServerTrusted(X509Certificate[] chain, String type, SSLEngine engine)
      throws CertificateException {
    checkServerTrusted(chain, type);
  }

  @Override
  public void checkServerTrusted(X509Certificate[] chain, String type, Socket socket)
      throws CertificateException {
    checkServerTrusted(chain, type);
  }

  @Override
  public void checkClientTrusted(X509Certificate[] chain, String type) throws CertificateException {
    throw new CertificateException("Only for servers");
  }

  @Override
  public void checkClientTrusted(X509Certificate[] chain, String type, SSLEngine engine)
      throws CertificateException {
    checkClientTrusted(chain, type);
  }

  @Override
  public void checkClientTrusted(X509Certificate[] chain, String type, Socket socket)
      throws CertificateException {
    checkClientTrusted(chain, type);
  }

  @Override
  public X509Certificate[] getAcceptedIssuers() {
    return authorities.getAcceptedIssuers();
  }
}
