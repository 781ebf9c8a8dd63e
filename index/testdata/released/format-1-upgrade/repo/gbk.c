int open_socket(void)
{
	return 1;
}

/* 校验用户密码是否过期，一旦过期就拒绝登录并且通知用户 */
int check_password(void)
{
	return 2;
}

int close_socket(void)
{
	return 3;
}
