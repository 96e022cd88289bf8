gcd: main.o gcd.o

main.o gcd.o: gcd.h
