package io.github.kubeinformer.internal.support;

import java.util.function.Supplier;

/** Says that a setting, annotation or kubeconfig cannot work, with the cause and the cure. */
public final class ConfigurationException extends IllegalArgumentException {

  private static final long serialVersionUID = 1;

  private final String description;
  private final String cure;

  public ConfigurationException(String description, String cure) {
    super(description + " " + cure);
    this.description = description;
    this.cure = cure;
  }

  /** Runs a step, and makes any refusal from it name the setting or method that it was about. */
  public static <R> R at(String place, Supplier<R> step) {
    try {
      return step.get();
    } catch (IllegalArgumentException refusal) {
      throw of(refusal).at(place);
    }
  }

  /** Returns the same mistake, naming the setting or method that it is in. */
  public ConfigurationException at(String place) {
    return new ConfigurationException(place + ": " + description, cure);
  }

  public static ConfigurationException of(IllegalArgumentException refusal) {
    return refusal instanceof ConfigurationException mistake
        ? mistake
        : new ConfigurationException(String.valueOf(refusal.getMessage()), "Correct the value.");
  }

  public String description() {
    return description;
  }

  public String cure() {
    return cure;
  }
}
