package io.github.kubeinformer.autoconfigure;

import static io.github.kubeinformer.testing.Samples.kubeconfig;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * One kubeconfig for kubectl and the product, and what must come of it. Its {@code ${placeholders}}
 * and the files that it names are {@link ConnectingIT}'s.
 */
final class KubeconfigRow {

  static final String CLUSTER = "server: '${server}', certificate-authority: ca.crt";
  private static final String PROXIED = "server: '${remote}', certificate-authority: ca.crt";
  private static final String TOKEN = "token: ${user-1}";
  private static final String ADMIN = "token: ${admin}, ";
  private static final String CERTIFICATE = "client-certificate: ec.crt, client-key: ec.key";
  private static final String V1 = "client.authentication.k8s.io/v1";

  final String name;

  /** By path. With more than one, they are the entries of KUBECONFIG. */
  final Map<String, String> files = new LinkedHashMap<>();

  final Map<String, String> variables = new LinkedHashMap<>();
  String user;
  String refusal;
  String jdkRefusal;
  String proxy;
  String warning;
  boolean kubectlRefuses;

  private KubeconfigRow(String name, String text) {
    this.name = name;
    files.put("config", text);
  }

  private static KubeconfigRow user(String fields) {
    return new KubeconfigRow("user: " + fields, kubeconfig(CLUSTER, fields));
  }

  private static KubeconfigRow cluster(String fields) {
    return new KubeconfigRow("cluster: " + fields, kubeconfig(fields, TOKEN));
  }

  private static KubeconfigRow key(String certificate, String key) {
    return user("client-certificate: %s.crt, client-key: %s.key".formatted(certificate, key));
  }

  /** The plugin prints the file that ANSWER names. */
  private static String exec(String answer, String more) {
    return ("exec: {command: ./plugin, apiVersion: %s, interactiveMode: Never,"
            + " env: [{name: ANSWER, value: %s.json}]%s}")
        .formatted(V1, answer, more);
  }

  private static KubeconfigRow plugin(String answer) {
    return user(exec(answer, ""));
  }

  private static KubeconfigRow plugin(String name, String from, String to) {
    return new KubeconfigRow(name, kubeconfig(CLUSTER, exec("token", "").replace(from, to)));
  }

  private static KubeconfigRow edited(String name, String from, String to) {
    return new KubeconfigRow(name, kubeconfig(CLUSTER, TOKEN).replace(from, to));
  }

  private static KubeconfigRow users(String name, String users) {
    return edited(name, "users: [{name: u, user: {" + TOKEN + "}}]", "users:\n" + users);
  }

  private KubeconfigRow is(String expected) {
    user = expected;
    return this;
  }

  private KubeconfigRow refused(String message) {
    refusal = message;
    kubectlRefuses = true;
    return this;
  }

  /** kubectl connects, and the product says which field it cannot honour. */
  private KubeconfigRow unsupported(String message) {
    refusal = message;
    return this;
  }

  /** kubectl refuses, although the meaning is plain and applications rely on it. */
  private KubeconfigRow tolerated(String expected) {
    kubectlRefuses = true;
    return is(expected);
  }

  private KubeconfigRow onJdk(String message) {
    jdkRefusal = message;
    return this;
  }

  private KubeconfigRow through(String use) {
    proxy = use;
    return is("user-1");
  }

  private KubeconfigRow warns(String message) {
    warning = message;
    return this;
  }

  private KubeconfigRow with(String variable, String value) {
    variables.put(variable, value);
    return this;
  }

  private KubeconfigRow then(String file, String text) {
    files.put(file, text);
    return this;
  }

  @Override
  public String toString() {
    return name + (variables.isEmpty() ? "" : " " + variables);
  }

  static List<KubeconfigRow> all() {
    return List.of(
            tokens(), impersonation(), certificates(), servers(), plugins(), syntax(), merging())
        .stream()
        .flatMap(List::stream)
        .toList();
  }

  private static List<KubeconfigRow> tokens() {
    String oidc = "auth-provider: {name: oidc, config: {client-id: a, idp-issuer-url: '${idp}', ";
    return List.of(
        user(TOKEN).is("user-1"),
        user("token: wrong").refused("Unauthorized"),
        user("").refused("system:anonymous"),
        user("tokenFile: token").is("user-2"),
        user(TOKEN + ", tokenFile: token").is("user-2"),
        user(TOKEN + ", tokenFile: absent").is("user-1"),
        user("tokenFile: absent").refused("token file"),
        user("token: \"${user-1}\\nX: y\"").refused("The token has a character"),
        user(TOKEN + ", token-file: token").is("user-1").warns("Did you mean 'tokenFile'?"),
        user("username: a, password: b").refused("system:anonymous"),
        user(TOKEN + ", username: a, password: b").refused("token and username"),
        user(oidc + "id-token: ${jwt}}}").is("system:serviceaccount:default:robot"),
        user(oidc + "refresh-token: r}}").is("system:serviceaccount:default:robot"),
        user(oidc + "client-secret: s}}").refused("has no id-token"),
        user(oidc + "refresh-token: revoked}}").refused("was refused a new id-token"),
        user(oidc + "refresh-token: r, idp-certificate-authority: ca.crt}}")
            .refused("idp-certificate-authority 'ca.crt' cannot be read"),
        user(oidc.replace("${idp}", "${proxied idp}") + "refresh-token: r}}")
            .with("HTTP_PROXY", "${plain}")
            .is("system:serviceaccount:default:robot"),
        user("auth-provider: {name: gcp}").refused("auth-provider: name is not oidc"));
  }

  private static List<KubeconfigRow> impersonation() {
    return List.of(
        user(ADMIN + "as: ann").is("ann"),
        user(ADMIN + "as: ann, as-uid: '7', as-groups: [a, 'b,c d']").is("ann"),
        user(ADMIN + "as: ann, as-user-extra: {acme.com/Scope 1%: [x, z], k: [v]}").is("ann"),
        user(TOKEN + ", as: ann").refused("cannot impersonate"),
        user(ADMIN + "as-groups: [a]").refused("as is missing"),
        user(ADMIN + "as: ann, as-groups: a").refused("as-groups is not a list"),
        user(ADMIN + "as: zo\u00eb").unsupported("as has a character"));
  }

  private static List<KubeconfigRow> certificates() {
    return List.of(
        key("rsa", "rsa").is("rsa"),
        key("rsa", "rsa-traditional").is("rsa"),
        key("ec", "ec").is("ec"),
        key("ec", "ec-traditional").is("ec"),
        key("ec", "ec-parameters").is("ec"),
        key("p384", "p384-traditional").is("p384"),
        key("ed25519", "ed25519").is("ed25519"),
        key("chain", "chain").is("chain"),
        user("client-certificate: both.pem, client-key: both.pem").is("ec"),
        user("client-certificate-data: ${ec.crt}, client-key-data: ${ec.key}").is("ec"),
        user(CERTIFICATE + ", " + TOKEN).is("ec"),
        key("stranger", "stranger").refused("Unauthorized"),
        key("ec", "chain").refused("not the key of the client-certificate"),
        key("ec", "rsa-traditional").refused("not the key of the client-certificate"),
        key("absent", "ec").refused("The client-certificate"),
        user("client-certificate: ec.crt").refused("client-key is missing"),
        user(CERTIFICATE + ", client-key-data: ${ec.key}")
            .refused("client-key and client-key-data"));
  }

  private static List<KubeconfigRow> servers() {
    String server = "server: '${server}', ";
    return List.of(
        cluster(server + "certificate-authority-data: ${ca.crt}").is("user-1"),
        cluster(server + "certificate-authority: bundle.crt").is("user-1"),
        cluster(server + "certificate-authority: flawed.crt").is("user-1"),
        cluster(server + "certificate-authority: stranger.crt").refused("PKIX"),
        cluster(server + "certificate-authority: token").refused("certificate-authority"),
        cluster(server + "insecure-skip-tls-verify: yes").is("user-1"),
        cluster(server + "insecure-skip-tls-verify: false").refused("PKIX"),
        cluster(CLUSTER + ", insecure-skip-tls-verify: true").refused("are both set"),
        cluster(CLUSTER + ", certificate-authority-data: ${ca.crt}").refused("are both set"),
        cluster(CLUSTER + ", disable-compression: true").is("user-1"),
        cluster("certificate-authority: ca.crt").refused("server: It is not the URL"),
        cluster("server: '${plain}'").refused("no header").warns("only over https"),
        cluster("server: '${unlisted}', certificate-authority: ca.crt").refused("localhost"),
        cluster(
                "server: '${unlisted}', certificate-authority: ca.crt, tls-server-name:"
                    + " a.wild.test")
            .is("user-1"),
        cluster(CLUSTER + ", tls-server-name: 127.0.0.1").is("user-1"),
        cluster(CLUSTER + ", tls-server-name: a.b.wild.test").refused("tls-server-name"),
        cluster(CLUSTER + ", tls-server-name: gateway.test").is("user-1").onJdk("tls-server-name"),
        cluster(CLUSTER + ", proxy-url: 'http://${proxy}'").with("NO_PROXY", "*").through("http"),
        cluster(CLUSTER + ", proxy-url: 'http://me:p%40ss@${proxy}'")
            .through("http me:p@ss")
            .onJdk("proxy-url or HTTPS_PROXY has a password"),
        cluster(CLUSTER + ", proxy-url: 'http://me:a:b@${proxy}'")
            .through("http me:a:b")
            .onJdk("proxy-url or HTTPS_PROXY has a password"),
        cluster(CLUSTER + ", proxy-url: 'socks5://${proxy}'")
            .through("socks5")
            .onJdk("proxy-url or HTTPS_PROXY names a SOCKS proxy"),
        cluster(CLUSTER + ", proxy-url: 'https://${proxy}'").refused("proxy-url asks for TLS"),
        cluster(CLUSTER + ", proxy-url: 'ftp://${proxy}'").refused("proxy-url is not"),
        cluster(PROXIED).with("HTTPS_PROXY", "http://${proxy}").through("http"),
        cluster(PROXIED)
            .with("HTTPS_PROXY", "SOCKS5H://${proxy}")
            .through("socks5")
            .onJdk("proxy-url or HTTPS_PROXY names a SOCKS proxy"),
        cluster(PROXIED)
            .with("https_proxy", "${proxy}")
            .with("no_proxy", "*.acme.test, pi.localhost")
            .through("http"),
        cluster(CLUSTER).with("HTTPS_PROXY", "http://${proxy}").is("user-1"));
  }

  private static List<KubeconfigRow> plugins() {
    String informed =
        CLUSTER
            + ", tls-server-name: api.localhost, disable-compression: true, proxy-url:"
            + " 'http://${proxy}', extensions: [{name: other, extension: {a: b}}, {name:"
            + " client.authentication.k8s.io/exec, extension: {a: [1, '2', true], b: {c: d}}}]";
    return List.of(
        plugin("token").is("user-1"),
        user(exec("token", ", args: ['$HOME', 'a b', '\"', '*', ';', '']")).is("user-1"),
        user(exec("token", ", provideClusterInfo: true")).is("user-1"),
        new KubeconfigRow(
                "all of the cluster for a plugin",
                kubeconfig(informed, exec("token", ", provideClusterInfo: true")))
            .through("http"),
        plugin("certificate").is("ed25519"),
        plugin("expired").is("user-1"),
        user("token: ${user-2}, " + exec("token", "")).is("user-2"),
        user(CERTIFICATE + ", " + exec("token", "")).is("ec"),
        plugin("absent").refused("ended with exit code 1"),
        plugin("empty").refused("neither a token nor a certificate"),
        plugin("half").refused("only one of clientCertificateData and clientKeyData"),
        plugin("timeless").refused("expirationTimestamp"),
        plugin("garbled").refused("The output of the exec plugin"),
        plugin("beta").refused("printed no ExecCredential of apiVersion"),
        user(exec("beta", "").replace("/v1, interactiveMode: Never", "/v1beta1")).is("user-1"),
        plugin("command on the PATH", "./plugin", "sh, args: ['${folder}/plugin']").is("user-1"),
        plugin("command not installed", "./plugin", "no-such-plugin, installHint: Ask Ann.")
            .refused("Ask Ann."),
        plugin("no command", "command: ./plugin,", "").refused("command is missing"),
        plugin("unknown apiVersion", "/v1", "/v2").refused("apiVersion"),
        plugin("interactiveMode IfAvailable", "Never", "IfAvailable").is("user-1"),
        plugin("interactiveMode Always", "Never", "Always").refused("interactiveMode"),
        plugin("no interactiveMode", "interactiveMode: Never,", "").tolerated("user-1"),
        user(exec("token", "") + ", auth-provider: {name: oidc}")
            .refused("exec and auth-provider"));
  }

  private static List<KubeconfigRow> syntax() {
    String base = "- {name: base, user: &base {token: '${admin}', as: ann}}\n";
    return List.of(
        users("alias", base + "- {name: u, user: *base}").is("ann"),
        users("key below a merge", base + "- {name: u, user: {<<: *base, as: bo}}").is("bo"),
        users("key above a merge", base + "- {name: u, user: {as: bo, <<: *base}}").is("ann"),
        users("list of merges", base + "- {name: u, user: {<<: [{as: bo}, *base]}}").is("bo"),
        users("two merges", base + "- {name: u, user: {<<: *base, <<: {as: bo}}}").is("bo"),
        users("repeated name", "- {name: u, user: {}}\n- {name: u, user: {}}").refused("twice"),
        edited("byte order mark", "current-context: x\n", "\ufeffcurrent-context: x\n")
            .is("user-1"),
        edited("CRLF", "\n", "\r\n").is("user-1"),
        edited("second document", "}}}]\n", "}}}]\n---\ncurrent-context: other\n").is("user-1"),
        edited("other kind", "current-context", "kind: Pod\ncurrent-context").refused("kind"),
        edited(
                "fields with no bearing",
                "current-context",
                "apiVersion: v1\nkind: Config\npreferences: {colors: true}\n"
                    + "extensions: [{name: a, extension: {b: c}}]\ncurrent-context")
            .is("user-1"),
        edited("unclosed", "}}}]", "}").refused("is not valid YAML or JSON at line"),
        edited(
                "base64 in lines",
                "[{name: c, cluster: {" + CLUSTER + "}}]",
                "\n- name: c\n  cluster:\n    server: ${server}\n    tls-server-name: ~\n"
                    + "    certificate-authority-data: |\n      ${ca.crt in lines}")
            .is("user-1"),
        new KubeconfigRow(
                "JSON with tabs",
                """
                {
                \t"current-context":\t"x",
                \t"contexts": [{"name": "x", "context": {"cluster": "c", "user": "u"}}],
                \t"clusters": [{"name": "c", "cluster": {"server": "${server}",
                \t\t"certificate-authority": "ca.crt", "extensions": null}}],
                \t"users": [{"name": "u", "user": {"token": "${user-1}"}}]
                }
                """)
            .is("user-1"));
  }

  private static List<KubeconfigRow> merging() {
    String current = "current-context: x\n";
    String other = kubeconfig("server: '${plain}'", ADMIN + "as: ann");
    return List.of(
        edited("no current-context", current, "").refused("There is no current-context"),
        edited("unknown current-context", current, "current-context: z\n")
            .refused("no context 'z'"),
        edited("unknown cluster", "cluster: c,", "cluster: d,").refused("There is no cluster 'd'"),
        edited("unknown user", "user: u}", "user: v}").refused("There is no user 'v'"),
        new KubeconfigRow("the first file wins, whole entries", kubeconfig(CLUSTER, TOKEN))
            .then("sub/config", other.replace(current, "current-context: z\n"))
            .is("user-1"),
        new KubeconfigRow("missing and empty files", "")
            .then("absent", null)
            .then("second", kubeconfig(CLUSTER, TOKEN))
            .is("user-1"),
        new KubeconfigRow(
                "paths are relative to their own file",
                "clusters: [{name: c, cluster: {" + CLUSTER + "}}]")
            .then("sub/config", kubeconfig("server: '${plain}'", "tokenFile: ../token"))
            .is("user-2"),
        new KubeconfigRow("a broken second file", kubeconfig(CLUSTER, TOKEN))
            .then("second", "users: [")
            .refused("second' is not valid YAML"),
        new KubeconfigRow("no current-context in any file", "kind: Config")
            .then("second", other.replace(current, ""))
            .refused("There is no current-context"));
  }
}
