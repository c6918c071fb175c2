/** Health and readiness. Public only as far as Spring Boot needs. */
@NullMarked
package io.github.kubeinformer.autoconfigure.actuate;

import org.jspecify.annotations.NullMarked;
