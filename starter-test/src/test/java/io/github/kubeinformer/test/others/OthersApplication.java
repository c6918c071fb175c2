package io.github.kubeinformer.test.others;

import org.springframework.boot.autoconfigure.SpringBootApplication;

@SpringBootApplication
class OthersApplication {}
