package io.github.kubeinformer.internal.client.kubeconfig;

import static io.github.kubeinformer.internal.support.Text.quoted;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.fabric8.kubernetes.api.model.Context;
import io.fabric8.kubernetes.api.model.NamedContext;
import io.fabric8.kubernetes.client.Config;
import io.github.kubeinformer.internal.client.kubeconfig.Kubeconfig.Entry;
import io.github.kubeinformer.internal.support.ConfigurationException;
import io.github.kubeinformer.internal.support.Text;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One context of a kubeconfig, and what the fields of its cluster and user mean. */
public final class KubeContext {

  private static final List<String> CONTEXT = words("cluster user namespace extensions");
  private static final List<String> CLUSTER =
      words(
          "server tls-server-name insecure-skip-tls-verify certificate-authority"
              + " certificate-authority-data proxy-url disable-compression extensions");
  private static final List<String> CREDENTIALS =
      words(
          "token tokenFile username password client-certificate client-certificate-data"
              + " client-key client-key-data exec auth-provider");
  private static final List<String> USER =
      Stream.concat(
              CREDENTIALS.stream(), words("as as-uid as-groups as-user-extra extensions").stream())
          .toList();
  private static final List<String> EXEC =
      words("command args env apiVersion installHint provideClusterInfo interactiveMode");

  /** The fields that name a program or a file. */
  private static final List<String> OUTSIDE =
      words("exec auth-provider tokenFile client-certificate client-key certificate-authority");

  private static final String NO_SERVER = "http://no-server.invalid/";

  private final Kubeconfig kubeconfig;
  private final String name;
  private final Entry context;
  private final Entry cluster;
  private final Entry user;

  KubeContext(Kubeconfig kubeconfig, String name, Entry context, Entry cluster, Entry user) {
    this.kubeconfig = kubeconfig;
    this.name = name;
    this.context = context;
    this.cluster = cluster;
    this.user = user;
  }

  /** Returns the fields that its cluster and user set. */
  Set<String> fields() {
    Set<String> fields = new TreeSet<>(cluster.fields().keys());
    fields.addAll(user.fields().keys());
    return fields;
  }

  /**
   * Returns the access for an untrusted kubeconfig, which may not use any of the application's
   * programs, files or environment variables.
   */
  public Access inlineAccess() {
    for (String field : fields()) {
      boolean outside = OUTSIDE.contains(field);
      if (outside || !(CLUSTER.contains(field) || USER.contains(field))) {
        throw new ConfigurationException(
            kubeconfig
                + " has "
                + (outside ? "the field " + quoted(field) : Fields.unknown(field))
                + ", and may have only those that hold their data inline.",
            "Use token, or client-certificate-data with client-key-data, and"
                + " certificate-authority-data.");
      }
    }
    return access(config -> config.setHttp2Disable(true), variable -> null);
  }

  /**
   * Checks the fields. This still runs nothing, and reads no file.
   *
   * @param overrides changes what the kubeconfig says, as kubectl's flags do
   * @param variables looks up environment variables, such as HTTPS_PROXY
   */
  public Access access(Consumer<Config> overrides, UnaryOperator<@Nullable String> variables) {
    Config given = Config.empty();
    given.setMasterUrl(NO_SERVER);
    overrides.accept(given);
    boolean otherServer = !given.getMasterUrl().equals(NO_SERVER);

    List<String> warnings = new ArrayList<>();
    Config config = Config.empty();
    config.setMasterUrl(otherServer ? given.getMasterUrl() : server());
    describeContexts(config);
    trust(config, otherServer);
    impersonate(config);
    Entry login = user;
    if (!otherServer && config.getMasterUrl().startsWith("http:")) {
      login = new Entry(new Fields(user.fields().place(), null), null, true);
      CREDENTIALS.stream()
          .filter(user.fields()::has)
          .forEach(key -> warnings.add(user.fields().name(key) + " is sent only over https."));
    }
    authenticate(config, login);
    boolean namesAuthority =
        given.getCaCertFile() != null
            || given.getCaCertData() != null
            || given.getTrustStoreFile() != null;
    if (namesAuthority) {
      // Like kubectl's --certificate-authority, it undoes insecure-skip-tls-verify.
      config.setTrustCerts(false);
    }
    if (given.getCaCertFile() != null) {
      // The kubeconfig's data would win over the file.
      config.setCaCertData(null);
    }
    overrides.accept(config);
    if (config.isTrustCerts() && cluster.fields().flag("insecure-skip-tls-verify")) {
      config.setDisableHostnameVerification(true);
    }
    ProxyChoice.apply(config, cluster.fields(), variables);

    String tokenFile = given.getAutoOAuthToken() == null ? login.path("tokenFile") : null;
    if (!login.defined() && context.fields().has("user") && !Access.hasCredentials(config)) {
      throw new ConfigurationException(
          "There is no " + user.fields().place() + ".", "Correct the context.");
    }
    warnOfUnknown(context.fields(), CONTEXT, warnings);
    warnOfUnknown(cluster.fields(), CLUSTER, warnings);
    warnOfUnknown(user.fields(), USER, warnings);
    warnOfUnknown(user.fields().child("exec"), EXEC, warnings);
    return new Access(
        config,
        context.defined() ? context.fields().place() : kubeconfig.toString(),
        tokenFile,
        tokenFile == null ? issuer(config, login, variables) : null,
        user.fields().has("as"),
        user.fields().text("as-uid"),
        true,
        !cluster.fields().flag("disable-compression"),
        warnings,
        () -> kubeconfig.reread(name).access(overrides, variables));
  }

  private String server() {
    if (!context.defined()) {
      throw kubeconfig.noContext(name);
    } else if (!cluster.defined()) {
      throw new ConfigurationException(
          "There is no " + cluster.fields().place() + ".", "Correct the context.");
    }
    String server = cluster.fields().text("server");
    return ConfigurationException.at(
        cluster.fields().name("server"),
        () -> Access.serverUrl(server.contains("://") ? server : "http://" + server));
  }

  private void describeContexts(Config config) {
    Map<String, NamedContext> contexts = new LinkedHashMap<>();
    for (Fields named : kubeconfig.contexts()) {
      Fields each = named.child("context");
      contexts.putIfAbsent(
          named.text("name"),
          new NamedContext(
              new Context(
                  optional(each, "cluster"),
                  List.of(),
                  optional(each, "namespace"),
                  optional(each, "user")),
              named.text("name")));
    }
    config.setContexts(new ArrayList<>(contexts.values()));
    config.setCurrentContext(contexts.get(name));
    config.setNamespace(optional(context.fields(), "namespace"));
  }

  private void trust(Config config, boolean otherServer) {
    Fields fields = cluster.fields();
    exclusive(fields, "certificate-authority", "certificate-authority-data");
    if (fields.flag("insecure-skip-tls-verify")) {
      exclusive(fields, "insecure-skip-tls-verify", "certificate-authority");
      exclusive(fields, "insecure-skip-tls-verify", "certificate-authority-data");
      config.setTrustCerts(true);
    }
    config.setCaCertFile(cluster.path("certificate-authority"));
    config.setCaCertData(data(fields, "certificate-authority-data"));
    config.setTlsServerName(otherServer ? null : optional(fields, "tls-server-name"));
  }

  private void impersonate(Config config) {
    Fields fields = user.fields();
    List<String> groups = fields.texts("as-groups");
    Fields extra = fields.child("as-user-extra");
    Map<String, List<String>> extras = new LinkedHashMap<>();
    for (String key : extra.keys()) {
      // fabric8 puts the key into a header's name as it is.
      extras.put(URLEncoder.encode(key, UTF_8).replace("+", "%20"), extra.texts(key));
      extra.texts(key).forEach(value -> Access.header(extra.name(key), value));
    }
    groups.forEach(group -> Access.header(fields.name("as-groups"), group));
    Access.header(fields.name("as-uid"), fields.text("as-uid"));
    if (fields.has("as")) {
      config.setImpersonateUsername(Access.header(fields.name("as"), fields.text("as")));
      config.setImpersonateGroups(groups.toArray(String[]::new));
      config.setImpersonateExtras(extras);
    } else if (fields.has("as-uid") || !groups.isEmpty() || !extras.isEmpty()) {
      throw fields.mistake(
          "as", "is missing, which as-uid, as-groups and as-user-extra need.", "Add it.");
    }
  }

  private static void authenticate(Config config, Entry login) {
    Fields fields = login.fields();
    for (String token : List.of("token", "tokenFile")) {
      exclusive(fields, token, "username");
      exclusive(fields, token, "password");
    }
    exclusive(fields, "exec", "auth-provider");
    config.setAutoOAuthToken(optional(fields, "token"));
    config.setUsername(optional(fields, "username"));
    config.setPassword(optional(fields, "password"));
    if (fields.has("client-certificate") || fields.has("client-certificate-data")) {
      exclusive(fields, "client-certificate", "client-certificate-data");
      exclusive(fields, "client-key", "client-key-data");
      config.setClientCertFile(login.path("client-certificate"));
      config.setClientCertData(data(fields, "client-certificate-data"));
    }
    config.setClientKeyFile(login.path("client-key"));
    config.setClientKeyData(data(fields, "client-key-data"));
  }

  private @Nullable Issuer issuer(
      Config config, Entry login, UnaryOperator<@Nullable String> variables) {
    if (login.fields().has("exec") && !Access.hasCredentials(config)) {
      return ExecPlugin.of(login, cluster.fields(), config, variables);
    }
    return login.fields().has("auth-provider") && !Access.hasAuthorization(config)
        ? OidcProvider.of(login, context.fields().text("user"), variables)
        : null;
  }

  private static void exclusive(Fields fields, String one, String other) {
    if (fields.has(one) && fields.has(other)) {
      throw fields.mistake(one, "and " + other + " are both set.", "Keep one, as kubectl demands.");
    }
  }

  private static void warnOfUnknown(Fields fields, List<String> known, List<String> warnings) {
    for (String key : fields.written()) {
      if (!known.contains(key)) {
        warnings.add(
            "%s has %s, which kubectl ignores too. %s"
                .formatted(fields.place(), Fields.unknown(key), Text.suggestion(key, known))
                .strip());
      }
    }
  }

  /** Go's base64 passes over line breaks, which a block scalar has. */
  static @Nullable String data(Fields fields, String key) {
    String text = fields.text(key);
    return text.isEmpty() ? null : text.contains("-----") ? text : text.replaceAll("[\r\n]", "");
  }

  private static @Nullable String optional(Fields fields, String key) {
    return fields.text(key).isEmpty() ? null : fields.text(key);
  }

  private static List<String> words(String text) {
    return List.of(text.split(" "));
  }
}
