/** Real servers on loopback, for the test slice. Not an API: any release may change it. */
@NullMarked
package io.github.kubeinformer.controlplane;

import org.jspecify.annotations.NullMarked;
