package io.github.kubeinformer.test.classes;

import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import tools.jackson.core.JsonParser;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.module.SimpleModule;
import tools.jackson.databind.ser.std.ToStringSerializer;

/** It has no handler, and no test names it. */
@Configuration(proxyBeanMethods = false)
class HoursAsText {

  record Hours(int from, int to) {
    @Override
    public String toString() {
      return from + "-" + to;
    }
  }

  @Bean
  KubernetesSerialization serialization() {
    SimpleModule hours =
        new SimpleModule()
            .addSerializer(Hours.class, ToStringSerializer.instance)
            .addDeserializer(
                Hours.class,
                new ValueDeserializer<>() {
                  @Override
                  public Hours deserialize(JsonParser parser, DeserializationContext context) {
                    String[] ends = parser.getString().split("-");
                    return new Hours(Integer.parseInt(ends[0]), Integer.parseInt(ends[1]));
                  }
                });
    return new KubernetesSerialization(JsonMapper.builder().addModule(hours).build(), true);
  }
}
