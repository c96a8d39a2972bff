"""Which statistics apply to a study, and the findings and gates that follow from them."""
