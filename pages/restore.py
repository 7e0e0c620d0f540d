"""Restore dirty interferometer images."""

import streamlit as st

st.info("Restore an image with `sigsift restore DIRTY.fits --psf PSF.fits -o OUT.fits`.")
