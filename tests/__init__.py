"""Tests of single parts, and of the project itself."""
