package io.github.kubeinformer.sample;

import io.github.kubeinformer.ResourceKey;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

/** Plays a DNS provider: something outside the cluster, which only a finalizer can clean up. */
@RestController
class Dns {

  private final Map<String, String> hosts = new ConcurrentHashMap<>();

  void publish(ResourceKey site, String host) {
    hosts.put(site.toString(), host);
  }

  void withdraw(ResourceKey site) {
    hosts.remove(site.toString());
  }

  @GetMapping("/hosts")
  Map<String, String> hosts() {
    return new TreeMap<>(hosts);
  }
}
