package io.github.kubeinformer.autoconfigure;

import io.github.kubeinformer.internal.election.LeaseSettings;
import io.github.kubeinformer.internal.support.ConfigurationException;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The keys under {@code informers.sharding}.
 *
 * @param shards Into how many ranges the objects of sharded handlers and reconcilers are cut.
 */
record ShardingProperties(@DefaultValue("32") int shards) {

  static int read(Section section) {
    int shards = section.bind(ShardingProperties.class).shards();
    if (shards < 1 || shards > LeaseSettings.MOST_SHARDS) {
      throw new ConfigurationException(
          section.name("shards") + " is " + shards + ".",
          "Give from 1 to 1024, and several times as many as there are replicas.");
    }
    return shards;
  }
}
