"""What DeskCert knows without being told: the words of risky controls and addresses."""
