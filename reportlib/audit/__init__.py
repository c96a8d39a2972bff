"""Which statistics apply to a study, and the findings and gates that follow. It reads no file and words no sentence."""
