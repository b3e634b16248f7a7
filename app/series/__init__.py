"""Evidence over time: combined studies, what-if curves, plans and registrations."""
