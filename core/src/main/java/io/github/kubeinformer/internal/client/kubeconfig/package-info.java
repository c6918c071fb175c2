/**
 * Makes a fabric8 client connect as kubectl does. {@link Kubeconfig} parses the files and runs
 * nothing that they name, {@link KubeContext} turns one context into an {@link Access}, and {@link
 * Connection} sends each request with the credentials of that moment.
 */
@NullMarked
package io.github.kubeinformer.internal.client.kubeconfig;

import org.jspecify.annotations.NullMarked;
