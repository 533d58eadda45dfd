# One sensor is gone throughout; null draws one for each recording.
name: sensor
sensor: null
