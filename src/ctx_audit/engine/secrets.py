from ctx_audit.masking import masked

__all__ = ["masked"]
