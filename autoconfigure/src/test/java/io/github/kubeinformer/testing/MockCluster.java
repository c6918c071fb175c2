package io.github.kubeinformer.testing;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.server.mock.KubernetesMockServer;
import io.fabric8.mockwebserver.Context;
import io.fabric8.mockwebserver.MockWebServer;
import java.net.InetAddress;
import java.util.HashMap;
import java.util.List;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** fabric8's mock server in CRUD mode, emptied before each test. Its namespace is "test". */
public final class MockCluster implements BeforeAllCallback, BeforeEachCallback, AfterAllCallback {

  public KubernetesMockServer server;
  public KubernetesClient client;

  @Override
  public void beforeAll(ExtensionContext context) {
    server =
        new KubernetesMockServer(
            new Context(), new MockWebServer(), new HashMap<>(), new CrudDispatcher(), false);
    server.init(InetAddress.getLoopbackAddress(), 0);
    client = server.createClient();
  }

  @Override
  public void beforeEach(ExtensionContext context) {
    server.reset();
  }

  @Override
  public void afterAll(ExtensionContext context) {
    client.close();
    server.destroy();
  }

  public List<String> connection() {
    return List.of(
        "informers.client.master-url=http://127.0.0.1:" + server.getPort(),
        "informers.client.namespace=test");
  }

  public ConfigMap put(String namespace, String name, String value) {
    return client
        .resource(Samples.configMap(namespace, name, value))
        .createOr(io.fabric8.kubernetes.client.dsl.NonDeletingOperation::update);
  }
}
