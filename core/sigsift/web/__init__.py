"""HTTP routes for the parts of the app that must answer without a Streamlit rerun."""
