"""The controllers of OpenShift that its admission depends on or that its users wait for."""
