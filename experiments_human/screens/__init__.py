"""What is drawn and what can be answered, as plain data that both front ends show."""
