line = input()
print("yes" if line.count("(") == line.count(")") else "no")
