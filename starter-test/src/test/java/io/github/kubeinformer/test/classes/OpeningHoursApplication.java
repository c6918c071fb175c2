package io.github.kubeinformer.test.classes;

import org.springframework.boot.autoconfigure.SpringBootApplication;

@SpringBootApplication
class OpeningHoursApplication {}
