package io.github.kubeinformer.testing;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.NamespaceBuilder;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.api.model.rbac.ClusterRoleBindingBuilder;
import io.fabric8.kubernetes.api.model.rbac.ClusterRoleBuilder;
import io.fabric8.kubernetes.api.model.rbac.PolicyRule;
import io.fabric8.kubernetes.api.model.rbac.PolicyRuleBuilder;
import io.fabric8.kubernetes.api.model.rbac.RoleBindingBuilder;
import io.fabric8.kubernetes.api.model.rbac.RoleRef;
import io.fabric8.kubernetes.api.model.rbac.Subject;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.NonDeletingOperation;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.InformerState;
import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.controlplane.ControlPlane;
import java.io.IOException;
import java.net.http.HttpClient;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ConditionEvaluationResult;
import org.junit.jupiter.api.extension.ExecutionCondition;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.boot.ssl.SslStoreBundle;
import org.springframework.boot.ssl.pem.PemSslStoreBundle;
import org.springframework.boot.ssl.pem.PemSslStoreDetails;

/** A real control plane for a test class, which is skipped if the programs are not installed. */
public final class RealCluster implements ExecutionCondition, BeforeAllCallback {

  private static final RealCluster SHARED = new RealCluster();

  private static final RealCluster SECOND =
      new RealCluster("--enable-admission-plugins=OwnerReferencesPermissionEnforcement");

  /** Counts for all servers, since a test may use the name from one in another. */
  private static final AtomicInteger namespaces = new AtomicInteger();

  public KubernetesClient admin;
  private final List<String> flags;
  private final AtomicInteger users = new AtomicInteger();
  private ControlPlane plane;

  /** The flags go to kube-apiserver. */
  public RealCluster(String... flags) {
    this.flags = List.of(flags);
  }

  /**
   * Returns the one that all classes of a JVM can use at once, if they neither restart nor compact
   * it, read none of its metrics, and keep to namespaces, users and API groups of their own.
   */
  public static RealCluster shared() {
    return SHARED;
  }

  /** Returns another such, which also checks the rights of whoever sets an owner reference. */
  public static RealCluster second() {
    return SECOND;
  }

  @Override
  public ConditionEvaluationResult evaluateExecutionCondition(ExtensionContext context) {
    return ControlPlane.ASSETS.isBlank()
        ? ConditionEvaluationResult.disabled("KUBEBUILDER_ASSETS is not set")
        : ConditionEvaluationResult.enabled(null);
  }

  /** JUnit closes the plane when its owner ends: the class, or the whole run. */
  @Override
  public synchronized void beforeAll(ExtensionContext context) throws Exception {
    ExtensionContext.Store owner =
        (this == SHARED || this == SECOND ? context.getRoot() : context)
            .getStore(ExtensionContext.Namespace.GLOBAL);
    if (owner.get(this) == null) {
      plane = new ControlPlane(flags);
      admin = plane.admin;
      owner.put(this, plane);
      plane.startStrictly();
    }
  }

  public int port() {
    return plane.port;
  }

  public String token(String user) {
    return plane.token(user);
  }

  public Path certificate() {
    return plane.certificate();
  }

  public static String url(int port) {
    return ControlPlane.url(port);
  }

  /** Returns the settings for an administrator whose own namespace is the given one. */
  public List<String> connection(String namespace) {
    return connection(port(), "admin", namespace);
  }

  public List<String> connection(int port, String user, String namespace) {
    return List.of(
        "informers.client.master-url=" + url(port),
        "informers.client.ca-cert-file=" + certificate(),
        "informers.client.namespace=" + namespace,
        "informers.client.token=" + token(user));
  }

  /** Returns a client that trusts the server. */
  public HttpClient http() throws Exception {
    SslStoreBundle trust =
        new PemSslStoreBundle(null, PemSslStoreDetails.forCertificate("file:" + certificate()));
    return HttpClient.newBuilder()
        .version(HttpClient.Version.HTTP_1_1)
        .sslContext(SslBundle.of(trust).createSslContext())
        .build();
  }

  public String kubeconfig(int port, String token) {
    return plane.kubeconfig(port, token);
  }

  /** Returns one that names no file. */
  public String inlineKubeconfig(int port, String user, String namespace) throws IOException {
    return Samples.kubeconfig(
            "server: '%s', certificate-authority-data: %s"
                .formatted(
                    url(port),
                    Base64.getEncoder().encodeToString(Files.readAllBytes(certificate()))),
            "token: " + token(user))
        .replace("user: u}", "user: u, namespace: " + namespace + "}");
  }

  private void checkOwn() {
    assertThat(this).as("This needs a RealCluster of the class's own").isNotIn(SHARED, SECOND);
  }

  public void stopApi() {
    checkOwn();
    plane.stopApi();
  }

  public void startApi() throws IOException {
    plane.startApi();
  }

  /** Takes a copy of etcd's data, restarting both servers. */
  public void save() throws IOException {
    restartAfterCopying("etcd", "saved");
  }

  /** Goes back to that copy, restarting both servers. */
  public void restore() throws IOException {
    restartAfterCopying("saved", "etcd");
  }

  private void restartAfterCopying(String from, String to) throws IOException {
    checkOwn();
    plane.stop();
    plane.copyData(from, to);
    plane.start();
  }

  /** Makes every version so far too old to watch or continue from. */
  public void compact() throws IOException, InterruptedException {
    checkOwn();
    put("default", "compaction", UUID.randomUUID().toString());
    plane.compact(
        put("default", "compaction", UUID.randomUUID().toString())
            .getMetadata()
            .getResourceVersion());
  }

  public String namespace() {
    return namespace(Map.of());
  }

  public String namespace(Map<String, String> labels) {
    String name = "ns-" + namespaces.incrementAndGet();
    admin
        .resource(
            new NamespaceBuilder()
                .withNewMetadata()
                .withName(name)
                .withLabels(labels)
                .endMetadata()
                .build())
        .create();
    return name;
  }

  public void label(String namespace, Map<String, String> labels) {
    put(
        new NamespaceBuilder()
            .withNewMetadata()
            .withName(namespace)
            .withLabels(labels)
            .endMetadata()
            .build());
  }

  /** Also plays the controller that lets a namespace go, which no process here does. */
  public void deleteNamespace(String name) {
    admin.namespaces().withName(name).delete();
    admin.raw(
        "/api/v1/namespaces/" + name + "/finalize",
        "PUT",
        Wire.json("{'metadata':{'name':'%s'},'spec':{'finalizers':[]}}", name));
  }

  /** Creates a CRD, and then its first object. */
  public void install(HasMetadata crd, HasMetadata first) {
    put(crd);
    String namespace = first.getMetadata().getNamespace();
    String plural = first.getKind().toLowerCase(Locale.ROOT) + "s";
    post(
        "/apis/"
            + first.getApiVersion()
            + (namespace == null ? "/" : "/namespaces/" + namespace + "/")
            + plural,
        Wire.MAPPER.writeValueAsString(first));
  }

  /** Returns a user who has no rights yet. */
  public String user() {
    return "user-" + users.incrementAndGet();
  }

  /**
   * Grants verbs in a namespace, or everywhere if that is null. Running the result revokes them.
   */
  public Runnable grant(String user, String namespace, String resource, String... verbs) {
    String name = "grant-" + UUID.randomUUID();
    PolicyRule rule =
        new PolicyRuleBuilder().withApiGroups("*").withResources(resource).withVerbs(verbs).build();
    admin
        .resource(
            new ClusterRoleBuilder()
                .withNewMetadata()
                .withName(name)
                .endMetadata()
                .withRules(rule)
                .build())
        .create();
    ObjectMeta metadata = new ObjectMetaBuilder().withName(name).withNamespace(namespace).build();
    RoleRef role = new RoleRef("rbac.authorization.k8s.io", "ClusterRole", name);
    List<Subject> subjects = List.of(new Subject("rbac.authorization.k8s.io", "User", user, null));
    HasMetadata binding =
        namespace == null
            ? new ClusterRoleBindingBuilder()
                .withMetadata(metadata)
                .withRoleRef(role)
                .withSubjects(subjects)
                .build()
            : new RoleBindingBuilder()
                .withMetadata(metadata)
                .withRoleRef(role)
                .withSubjects(subjects)
                .build();
    admin.resource(binding).create();
    return () -> admin.resource(binding).delete();
  }

  public ConfigMap put(String namespace, String name, String value) {
    return put(Samples.configMap(namespace, name, value));
  }

  public <T extends HasMetadata> T put(T object) {
    return admin.resource(object).createOr(NonDeletingOperation::update);
  }

  /** Creates an object from JSON, once the resource at this path is served. */
  public void post(String path, String json) {
    Waits.within(Duration.ofMinutes(1))
        .ignoreException(KubernetesClientException.class)
        .until(() -> admin.raw(path, "POST", json) != null);
  }

  public void delete(String namespace, String name) {
    admin.configMaps().inNamespace(namespace).withName(name).delete();
  }

  /** Returns each ConfigMap's version, by a fresh list. */
  public Map<ResourceKey, String> versions(String namespace) {
    return Recorder.versions(admin.configMaps().inNamespace(namespace).list().getItems());
  }

  /** Waits until the cache, and each handler's picture, equals a fresh list of the ConfigMaps. */
  public void awaitEqual(String namespace, Informer<ConfigMap> informer, Recorder<?>... handlers) {
    Waits.join(informer.whenSynced());
    Map<ResourceKey, ConfigMap> fresh = new HashMap<>();
    for (ConfigMap listed : admin.configMaps().inNamespace(namespace).list().getItems()) {
      listed.getMetadata().setManagedFields(new ArrayList<>());
      fresh.put(ResourceKey.of(listed), listed);
    }
    Waits.eventually(
        () -> {
          assertThat(informer.stream().collect(Collectors.toMap(ResourceKey::of, cached -> cached)))
              .isEqualTo(fresh);
          Stream.of(handlers)
              .forEach(
                  handler ->
                      assertThat(handler.picture()).isEqualTo(Recorder.versions(fresh.values())));
          assertThat(informer.status().state()).isEqualTo(InformerState.SYNCED);
        });
  }

  /** Sums the server's own samples of a metric, for one resource and verb in single namespaces. */
  public long metric(String name, String resource, String verb) {
    checkOwn();
    return admin
        .raw("/metrics")
        .lines()
        .filter(
            line ->
                line.startsWith(name + "{")
                    && line.contains("resource=\"" + resource + "\"")
                    && line.contains("verb=\"" + verb + "\""))
        .filter(line -> line.contains("scope=\"namespace\""))
        .mapToLong(line -> (long) Double.parseDouble(line.substring(line.lastIndexOf(' ') + 1)))
        .sum();
  }

  /**
   * The server's own controllers watch many resources, so use one that they watch only
   * cluster-wide.
   */
  public long openWatches(String resource) {
    return metric("apiserver_longrunning_requests", resource, "WATCH");
  }

  public long requests(String resource, String verb) {
    return metric("apiserver_request_total", resource, verb);
  }

  /** Installs an admission policy for one namespace's Secrets, which takes a moment to apply. */
  public void validateSecrets(
      String namespace, String operations, String action, String validations) {
    admin
        .resourceList(
            """
            apiVersion: admissionregistration.k8s.io/v1
            kind: ValidatingAdmissionPolicy
            metadata: {name: %1$s}
            spec:
              matchConstraints:
                namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: %1$s}}
                resourceRules: [{operations: [%2$s], apiGroups: [""], apiVersions: [v1], resources: [secrets]}]
              validations: [%4$s]
            ---
            apiVersion: admissionregistration.k8s.io/v1
            kind: ValidatingAdmissionPolicyBinding
            metadata: {name: %1$s}
            spec: {policyName: %1$s, validationActions: [%3$s]}
            """
                .formatted(namespace, operations, action, validations.replace('\n', ' ')))
        .create();
  }
}
