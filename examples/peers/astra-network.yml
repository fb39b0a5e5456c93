# An ASTRA-sim network: two nodes of eight devices.
topology: [Switch, Switch]
npus_count: [8, 2]
bandwidth: [400.0, 50.0]
latency: [500.0, 2000.0]
