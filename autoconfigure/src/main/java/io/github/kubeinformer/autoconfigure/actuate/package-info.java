/**
 * Adds Actuator support: health and readiness, meters, observations and the {@code informers}
 * endpoint. Classes are public only where Spring Boot needs that.
 */
@NullMarked
package io.github.kubeinformer.autoconfigure.actuate;

import org.jspecify.annotations.NullMarked;
