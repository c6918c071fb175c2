package io.github.kubeinformer.test.controllers;

import io.github.kubeinformer.InformerFinalizer;
import io.github.kubeinformer.InformerReconciler;
import io.github.kubeinformer.Reconciliation;
import java.util.List;

/**
 * Keeps one entry at the provider for each record. The tag finds an entry whose id a crash lost.
 */
record DnsOperator(DnsProvider provider) {

  @InformerReconciler(condition = "Ready", resync = "10m")
  void reconcile(DnsRecord record, Reconciliation run) {
    String tag = record.getMetadata().getUid();
    String address = record.getSpec().address();
    try {
      var entry = provider.findByTag(tag).orElseGet(() -> provider.create(tag, address));
      record.setStatus(new DnsRecord.Status(entry.id(), List.of()));
      run.updateStatus(record);
      if (!entry.address().equals(address)) {
        provider.update(entry.id(), address);
      }
    } catch (DnsProvider.Throttled throttled) {
      run.againAfter(throttled.pause);
      throw throttled;
    }
  }

  @InformerFinalizer("acme.test/dns")
  void withdraw(DnsRecord record, Reconciliation run) {
    try {
      provider.findByTag(record.getMetadata().getUid()).ifPresent(it -> provider.delete(it.id()));
    } catch (DnsProvider.Throttled throttled) {
      run.notReady("Throttled", "The provider has asked for a pause.");
      run.againAfter(throttled.pause);
    }
  }
}
