package io.github.kubeinformer.test.controllers;

import org.springframework.boot.autoconfigure.SpringBootApplication;

/** Four well-known kinds of controller. None has a client, and each test checks its roles. */
@SpringBootApplication
class ControllersApplication {}
