"""The tools that the model may call. A call is first prepared, which changes nothing, and then approved and run."""
