"""What each agent loads: one short module an agent, over the shared `mechanisms`."""
