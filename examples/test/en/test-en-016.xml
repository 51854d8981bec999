<author lang="en"><documents>
<document><![CDATA[yoke 🌵 a my long night https://example.org/p]]></document>
<document><![CDATA[night a arvo #beta a old :(]]></document>
<document><![CDATA[really home the yoke today zag night a morning the :)]]></document>
<document><![CDATA[morning 🌵 old so hurling rain !!!]]></document>
<document><![CDATA[with 🎈 today really at a with yoke today so https://example.org/p]]></document>
<document><![CDATA[good long a arvo at night with the 🌵 the :(]]></document>
<document><![CDATA[#beta with my at new morning new hurling good !!!]]></document>
<document><![CDATA[long train night today long 🎈 toque today work a :(]]></document>
<document><![CDATA[home hurling #beta new work really old a the today :(]]></document>
<document><![CDATA[train the zag a long so a loonie old old :(]]></document>
</documents></author>
