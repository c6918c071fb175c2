package io.github.kubeinformer.benchmarks;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.fabric8.kubernetes.api.model.rbac.ClusterRoleBindingBuilder;
import io.fabric8.kubernetes.client.http.HttpClient;
import io.fabric8.kubernetes.client.http.HttpResponse;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.GZIPInputStream;
import org.springframework.util.Assert;

/** What each way of listing all pods costs the API server, for a client that drops the bytes. */
record ListWays(RealServer server, Results results) {
  /** Priority and Fairness exempts the administrator. */
  private static final String ACCOUNT = "system:serviceaccount:default:lister";

  private static final String SEATS =
      "apiserver_flowcontrol_work_estimated_seats_%s{flow_schema=\"service-accounts\"";
  private static final Pattern TOKEN = Pattern.compile("\"continue\":\"([^\"]+)");

  private enum Way {
    PAGES("Pages of 500", "limit=500"),
    ONE_REQUEST("One request", ""),
    STREAM(
        "A streaming list",
        "watch=true&sendInitialEvents=true&resourceVersionMatch=NotOlderThan&allowWatchBookmarks=true");

    final String title;
    final String query;

    Way(String title, String query) {
      this.title = title;
      this.query = query;
    }
  }

  static void measure(RealServer server, Size size, Results results) throws IOException {
    server.load(Kind.PODS, size.pods());
    server
        .admin()
        .resource(
            new ClusterRoleBindingBuilder()
                .withNewMetadata()
                .withName("lister")
                .endMetadata()
                .withNewRoleRef("rbac.authorization.k8s.io", "ClusterRole", "cluster-admin")
                .addNewSubject("rbac.authorization.k8s.io", "User", ACCOUNT, null)
                .build())
        .serverSideApply();
    ListWays ways = new ListWays(server, results);
    for (int round = 0; round < size.rounds(); round++) {
      for (Way way : Way.values()) {
        ways.turn(way);
      }
    }
  }

  private void turn(Way way) throws IOException {
    double before = liveHeap();
    // The server holds what it needs for a list for as long as the client reads no further.
    try (InputStream stalled = open(way.query)) {
      stalled.readNBytes(1024);
      results.add(way.title + ": the server's live heap for it, MB", (liveHeap() - before) / 1e6);
    }
    double seats = server.metric(SEATS.formatted("sum"));
    double requests = server.metric(SEATS.formatted("count"));
    double allocated = server.metric("go_memstats_alloc_bytes_total");
    double cpu = server.cpuSeconds();
    long began = System.nanoTime();
    if (way == Way.STREAM) {
      readStream(way.query);
    } else {
      readPages(way.query);
    }
    results.add(way.title + ": time, s", (System.nanoTime() - began) / 1e9);
    results.add(way.title + ": the server's CPU, s", server.cpuSeconds() - cpu);
    results.add(
        way.title + ": allocated by the server, MB",
        (server.metric("go_memstats_alloc_bytes_total") - allocated) / 1e6);
    results.add(
        way.title + ": seats of a request, on average",
        (server.metric(SEATS.formatted("sum")) - seats)
            / (server.metric(SEATS.formatted("count")) - requests));
  }

  private double liveHeap() {
    server.admin().raw("/debug/pprof/heap?gc=1");
    return server.metric("go_memstats_heap_alloc_bytes");
  }

  private void readPages(String query) throws IOException {
    String token = "";
    do {
      try (InputStream page = open(query + "&continue=" + token)) {
        Matcher next = TOKEN.matcher(new String(page.readNBytes(1024), ISO_8859_1));
        token = next.find() ? next.group(1) : "";
        page.transferTo(OutputStream.nullOutputStream());
      }
    } while (!token.isEmpty());
  }

  private void readStream(String query) throws IOException {
    try (BufferedReader events =
        new BufferedReader(new InputStreamReader(open(query), ISO_8859_1))) {
      Assert.state(
          events.lines().anyMatch(event -> event.startsWith("{\"type\":\"BOOKMARK\"")),
          "The streaming list has failed.");
    }
  }

  private InputStream open(String query) throws IOException {
    HttpClient http = server.admin().getHttpClient();
    HttpResponse<InputStream> response =
        http.sendAsync(
                http.newHttpRequestBuilder()
                    .uri(server.admin().getMasterUrl() + "api/v1/pods?" + query)
                    .header("Accept-Encoding", "gzip")
                    .header("Impersonate-User", ACCOUNT)
                    .build(),
                InputStream.class)
            .join();
    Assert.state(
        response.isSuccessful(), () -> "The list was refused with " + response.code() + ".");
    boolean zipped =
        response.headers().keySet().stream().anyMatch("Content-Encoding"::equalsIgnoreCase);
    return zipped ? new GZIPInputStream(response.body(), 1 << 16) : response.body();
  }
}
