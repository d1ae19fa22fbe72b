"""The assert_* methods of Wheel and WheelSet. Each reports all its problems at once."""
