"""A user directory. Its data is a CSV file, one for each port."""

import csv
import os
from pathlib import Path

import streamlit as st

FILE = Path(__file__).parent / ".data" / f"{os.environ['PORT']}.csv"
TEAMS = ["Sales", "Support", "Finance"]

users = {row["name"]: row for row in csv.DictReader(FILE.read_text().splitlines())}


def save() -> None:
    with FILE.open("w") as file:
        writer = csv.DictWriter(file, ["name", "email", "team"], lineterminator="\n")
        writer.writeheader()
        writer.writerows(users.values())


@st.dialog("Are you sure?")
def confirm_deletion(name: str) -> None:
    st.write(f"{name} will be deleted for good.")
    if st.button("Yes"):
        del users[name]
        save()
        st.rerun()


st.title("User directory")
st.download_button("Export as CSV", FILE.read_text(), "users.csv")
name = st.selectbox("User", users)

with st.form(f"edit-{name}"):
    email = st.text_input("Email", users[name]["email"])
    team = st.radio("Team", TEAMS, TEAMS.index(users[name]["team"]), horizontal=True)
    if st.form_submit_button("Save"):
        if "@" in email:
            users[name] |= {"email": email, "team": team}
            save()
            st.success(f"Saved the account of {name}.")
        else:
            st.error("An email address must have an @.")

if st.button("Delete user", shortcut="Alt+D"):
    confirm_deletion(name)
