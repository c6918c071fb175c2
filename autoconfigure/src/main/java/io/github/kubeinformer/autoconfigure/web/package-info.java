/** Support for Spring MVC and WebFlux. Not public API. */
@NullMarked
package io.github.kubeinformer.autoconfigure.web;

import org.jspecify.annotations.NullMarked;
