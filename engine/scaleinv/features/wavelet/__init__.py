"""The optimal wavelet Ψ."""
