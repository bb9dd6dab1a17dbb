"""Working to a target: the checks, the certificate, the estimate and the report."""
