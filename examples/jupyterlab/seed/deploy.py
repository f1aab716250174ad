print("Nothing to deploy.")
