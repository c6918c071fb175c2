package io.github.kubeinformer.internal.client.kubeconfig;

import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.utils.IpAddressMatcher;
import io.github.kubeinformer.internal.support.ConfigurationException;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Locale;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the proxy for a kubeconfig's server by Go's rules. fabric8 picks it by the proxy's scheme
 * instead of the server's, misses lower-case variables, and refuses wildcards in NO_PROXY.
 */
final class ProxyChoice {

  private static final Pattern HOST_AND_PORT = Pattern.compile("(?:\\[(.+)]|([^:]+))(?::(\\d+))?");
  static final String ADDRESS = "\\d{1,3}(\\.\\d{1,3}){3}|[\\da-f.]*:[\\da-f.]*:[\\da-f:.]*";

  /** The port is empty if there is none. */
  private record Endpoint(String host, String port) {
    static Endpoint of(String text) {
      String plain = text.strip().toLowerCase(Locale.ROOT);
      Matcher parts = HOST_AND_PORT.matcher(plain);
      return parts.matches()
          ? new Endpoint(
              requireNonNullElse(parts.group(1), parts.group(2)),
              requireNonNullElse(parts.group(3), ""))
          : new Endpoint(plain, "");
    }
  }

  private ProxyChoice() {}

  /** Chooses the proxy, and removes every other proxy setting from the configuration. */
  static void apply(Config config, Fields cluster, UnaryOperator<@Nullable String> variables) {
    boolean https = config.getMasterUrl().startsWith("https:");
    String variable = https ? "HTTPS_PROXY" : "HTTP_PROXY";
    String fabric8s = https ? config.getHttpsProxy() : config.getHttpProxy();
    // In fabric8's own variables, https:// has always meant a plain proxy for an https server.
    String ambient =
        fabric8s != null ? fabric8s.replaceFirst("^https:", "http:") : either(variable, variables);
    String exempt =
        config.getNoProxy() != null
            ? String.join(",", config.getNoProxy())
            : either("NO_PROXY", variables);
    String proxy = null;
    if (cluster.has("proxy-url")) {
      proxy = checked(cluster.name("proxy-url"), cluster.text("proxy-url"));
    } else if (!ambient.isEmpty()
        && !isExempt(config.getMasterUrl(), "127.0.0.0/8,::1," + exempt)) {
      proxy = checked(variable, ambient.contains("://") ? ambient : "http://" + ambient);
    }
    config.setHttpProxy(proxy);
    config.setHttpsProxy(proxy);
    config.setNoProxy(new String[0]);
  }

  private static String either(String name, UnaryOperator<@Nullable String> variables) {
    String upper = requireNonNullElse(variables.apply(name), "");
    return upper.isEmpty()
        ? requireNonNullElse(variables.apply(name.toLowerCase(Locale.ROOT)), "")
        : upper;
  }

  private static boolean isExempt(String url, String exempt) {
    Endpoint server = Endpoint.of(url.split("/", -1)[2]);
    String port = !server.port().isEmpty() ? server.port() : url.startsWith("https") ? "443" : "80";
    return server.host().equals("localhost")
        || Stream.of(exempt.split(","))
            .map(Endpoint::of)
            .filter(entry -> entry.port().isEmpty() || entry.port().equals(port))
            .anyMatch(entry -> covers(entry.host(), server.host()));
  }

  private static boolean covers(String entry, String host) {
    if (entry.equals("*")) {
      return true;
    } else if (host.matches(ADDRESS)) {
      // The matcher would look a name up, and overrun an address with too long a mask.
      String mask = entry.contains(":") ? "\\d\\d?|1[01]\\d|12[0-8]" : "[12]?\\d|3[0-2]";
      return entry.matches("(" + ADDRESS + ")(/(" + mask + "))?")
          && new IpAddressMatcher(entry).matches(host);
    }
    String domain = entry.replaceFirst("^\\*\\.", ".");
    return domain.startsWith(".")
        ? host.endsWith(domain)
        : !domain.isEmpty() && ("." + host).endsWith("." + domain);
  }

  private static String checked(String name, String url) {
    String cure = "Write it like http://host:3128 or socks5://host:1080.";
    try {
      URI proxy = new URI(url).parseServerAuthority();
      // Names are resolved by the proxy, with socks5 as with socks5h.
      String scheme =
          String.valueOf(proxy.getScheme()).toLowerCase(Locale.ROOT).replace("socks5h", "socks5");
      if (scheme.equals("https")) {
        throw new ConfigurationException(
            name + " asks for TLS to the proxy, which fabric8 cannot speak.", cure);
      } else if (proxy.getHost() != null && scheme.matches("http|socks4|socks5")) {
        String port = scheme.equals("http") ? ":80" : ":1080";
        return scheme + "://" + proxy.getRawAuthority() + (proxy.getPort() < 0 ? port : "");
      }
    } catch (URISyntaxException quotesThePassword) {
      throw new ConfigurationException(name + " is not a URL.", cure);
    }
    throw new ConfigurationException(name + " is not the URL of a proxy.", cure);
  }
}
