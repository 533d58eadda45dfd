# At most about five minutes on two cores.
name: standard
