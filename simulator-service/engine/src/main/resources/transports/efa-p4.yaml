# The first EFA, of P4 instances. It does not keep the order of writes that LL and LL128 rely on.
extends: efa
network_ll: false
network_ll128: false
