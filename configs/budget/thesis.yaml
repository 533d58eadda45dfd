# The theses' own numbers of epochs.
name: thesis
