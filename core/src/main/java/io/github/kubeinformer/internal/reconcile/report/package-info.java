/** Reports in the cluster how an object's runs go: by a condition in its status, and by Events. */
@NullMarked
package io.github.kubeinformer.internal.reconcile.report;

import org.jspecify.annotations.NullMarked;
