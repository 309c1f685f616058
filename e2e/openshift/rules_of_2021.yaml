openshiftRules: "2021"
