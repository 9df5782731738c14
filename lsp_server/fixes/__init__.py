"""Edits that cut the fixed cost or repair a problem, each priced by loading the edited text."""
