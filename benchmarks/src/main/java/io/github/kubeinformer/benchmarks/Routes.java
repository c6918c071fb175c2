package io.github.kubeinformer.benchmarks;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.Service;
import io.fabric8.kubernetes.api.model.discovery.v1.EndpointSlice;
import io.fabric8.kubernetes.api.model.networking.v1.Ingress;
import io.github.kubeinformer.ResourceKey;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** The objects of the routing table that is measured, and what both contenders make of them. */
final class Routes {
  static final String SERVICE_LABEL = "kubernetes.io/service-name";
  static final ResourceKey CERTIFICATE = new ResourceKey("gateway", "tls");

  /** The versions make each update a new value, and show when it has arrived. */
  record Backend(
      String clusterIp, int port, List<String> addresses, long version, long certificate) {}

  private Routes() {}

  static String host(int number) {
    return "app-" + number + ".example.com";
  }

  static String hostOf(Ingress route) {
    return route.getSpec().getRules().get(0).getHost();
  }

  static String serviceOf(Ingress route) {
    return route
        .getSpec()
        .getRules()
        .get(0)
        .getHttp()
        .getPaths()
        .get(0)
        .getBackend()
        .getService()
        .getName();
  }

  static long versionOf(HasMetadata object) {
    return Long.parseLong(object.getMetadata().getResourceVersion());
  }

  static Backend backend(
      Service service, List<EndpointSlice> slices, @Nullable Secret certificate) {
    List<String> addresses = new ArrayList<>();
    long version = 0;
    for (EndpointSlice slice : slices) {
      version = Math.max(version, versionOf(slice));
      slice.getEndpoints().forEach(endpoint -> addresses.addAll(endpoint.getAddresses()));
    }
    return new Backend(
        service.getSpec().getClusterIP(),
        service.getSpec().getPorts().get(0).getPort(),
        List.copyOf(addresses),
        version,
        certificate == null ? 0 : versionOf(certificate));
  }

  /** Route N names Service N, which has one slice of three endpoints. */
  static ObjectNode object(Kind kind, Dice dice, int number) {
    String namespace = "team-" + number % Pods.NAMESPACES;
    String name = "app-" + number;
    String json =
        switch (kind) {
          case INGRESSES ->
              """
              {'metadata':{'namespace':'%s','name':'%s','labels':{'app':'%2$s'}},
               'spec':{'ingressClassName':'gateway','rules':[{'host':'%s','http':{'paths':[
                 {'path':'/','pathType':'Prefix','backend':{'service':{'name':'%2$s','port':{'number':80}}}}]}}]},
               'status':{'loadBalancer':{'ingress':[{'ip':'192.0.2.1'}]}}}
              """
                  .formatted(namespace, name, host(number));
          case SERVICES ->
              """
              {'metadata':{'namespace':'%s','name':'%s','labels':{'app':'%2$s'}},
               'spec':{'ports':[{'name':'http','protocol':'TCP','port':80,'targetPort':8080}],'selector':{'app':'%2$s'},
                 'clusterIP':'%s','clusterIPs':['%3$s'],'type':'ClusterIP','sessionAffinity':'None',
                 'ipFamilies':['IPv4'],'ipFamilyPolicy':'SingleStack','internalTrafficPolicy':'Cluster'},
               'status':{'loadBalancer':{}}}
              """
                  .formatted(namespace, name, address(dice));
          case SLICES ->
              """
              {'metadata':{'namespace':'%s','name':'%s-%s','generateName':'%2$s-',
                 'labels':{'app':'%2$s','endpointslice.kubernetes.io/managed-by':'endpointslice-controller.k8s.io','%s':'%2$s'},
                 'ownerReferences':[{'apiVersion':'v1','kind':'Service','name':'%2$s','uid':'%s','controller':true,'blockOwnerDeletion':true}]},
               'addressType':'IPv4','endpoints':[%s],'ports':[{'name':'http','protocol':'TCP','port':8080}]}
              """
                  .formatted(
                      namespace,
                      name,
                      dice.hex(5),
                      SERVICE_LABEL,
                      dice.uid(),
                      Stream.generate(() -> endpoint(dice, namespace, name))
                          .limit(3)
                          .collect(Collectors.joining(",")));
          default ->
              "{'metadata':{'namespace':'%s','name':'%s'},'type':'kubernetes.io/tls','data':{'tls.crt':'%s'}}"
                  .formatted(
                      CERTIFICATE.namespace(),
                      CERTIFICATE.name(),
                      Base64.getEncoder().encodeToString(dice.bytes(1536)));
        };
    return (ObjectNode) JsonMapper.shared().readTree(json.replace('\'', '"'));
  }

  private static String endpoint(Dice dice, String namespace, String name) {
    return """
    {'addresses':['%s'],'conditions':{'ready':true,'serving':true,'terminating':false},'nodeName':'node-%d',
     'targetRef':{'kind':'Pod','namespace':'%s','name':'%s-%s','uid':'%s'}}
    """
        .formatted(address(dice), dice.below(200), namespace, name, dice.hex(5), dice.uid());
  }

  private static String address(Dice dice) {
    return "10.%d.%d.%d".formatted(dice.below(256), dice.below(256), dice.below(256));
  }
}
