openshiftRules: current
