image: greeter:0.1.0
address: 0.0.0.0
port: 9443
