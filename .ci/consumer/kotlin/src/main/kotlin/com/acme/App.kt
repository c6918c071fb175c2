package com.acme

import io.fabric8.kubernetes.api.model.Namespaced
import io.fabric8.kubernetes.client.CustomResource
import io.fabric8.kubernetes.model.annotation.Group
import io.fabric8.kubernetes.model.annotation.Version

@Group("acme.test")
@Version("v1")
class App : CustomResource<App.Spec, App.Status>(), Namespaced {
    data class Spec(val image: String, val replicas: Int = 3, val isPublic: Boolean = true, val xRay: Boolean = false)

    data class Status(val replicas: Int, val isPublic: Boolean, val xRay: Boolean)
}
