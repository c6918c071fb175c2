package io.github.kubeinformer.autoconfigure;

import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The keys of a connection, which {@link ClientConfig} reads.
 *
 * @param kubeconfig Path of a kubeconfig. By default, KUBECONFIG or the service account.
 * @param context Context of the kubeconfig to use instead of its current one.
 * @param masterUrl URL of the API server. Without a kubeconfig or context, no other credentials
 *     than those set here are sent to it.
 * @param namespace The application's own namespace.
 * @param token Bearer token.
 * @param tokenFile Path of a file with the bearer token, which is read again while the application
 *     runs.
 * @param caCertFile Path of the certificate that signed the server's. No other authority is
 *     trusted, and it is checked even if a kubeconfig has insecure-skip-tls-verify.
 * @param trustCerts Whether to trust any server certificate. It cannot be combined with
 *     ca-cert-file.
 */
record ClientProperties(
    String kubeconfig,
    String context,
    String masterUrl,
    String namespace,
    String token,
    String tokenFile,
    String caCertFile,
    @DefaultValue("false") boolean trustCerts) {}
