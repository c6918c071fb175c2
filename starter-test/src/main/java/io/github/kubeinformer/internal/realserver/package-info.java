/** A real etcd and kube-apiserver, as the server of a test's cluster. */
@NullMarked
package io.github.kubeinformer.internal.realserver;

import org.jspecify.annotations.NullMarked;
